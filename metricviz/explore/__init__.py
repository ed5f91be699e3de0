"""What do λ and the pairs do?"""
