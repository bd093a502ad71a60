"""Which recommender algorithm should I use on my data?"""
