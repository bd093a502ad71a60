"""What leaves this machine: pull requests, releases and the site."""
