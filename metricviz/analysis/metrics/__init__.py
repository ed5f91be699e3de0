"""How is a distance built, and why does it win?"""
