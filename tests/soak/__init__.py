"""A long, seeded run of random shots, judged by brute force. See docs/contributing/soak.md."""
