"""The parts of change_control.py: a change's page, the measured surface, and git's history."""
