"""Which rows are odd?"""
