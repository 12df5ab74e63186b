#!/bin/sh
# For newsyslog, which can run a program but cannot give it arguments.
exec service mirage_mcp restart
