"""Selection quality."""


def benchmark_report(tables):
    return {}
