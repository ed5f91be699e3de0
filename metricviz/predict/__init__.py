"""What will a new row be?"""
