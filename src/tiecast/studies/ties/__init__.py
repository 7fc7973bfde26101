"""The ties study: what type is each tie?"""
