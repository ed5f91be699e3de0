"""Which rows are alike, and which stand apart?"""
