"""Readers turn a notation into shapes. They never compare."""
