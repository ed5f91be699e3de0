"""How well does each distance do, and are neighbours the right tool?"""
