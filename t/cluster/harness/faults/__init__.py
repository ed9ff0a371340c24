"""Injecting faults, and the rules that must hold whichever of them strikes."""
