"""Which distance should I use, and why?"""
