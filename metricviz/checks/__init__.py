"""What is wrong with my table?"""
