"""The judge: does an evaluator give the right number, and if not, why not?"""
