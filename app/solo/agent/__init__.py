"""Puts a skill in front of a model: does it pick the skill, and what does it then do?"""
