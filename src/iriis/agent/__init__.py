"""The agent's pure logic: no I/O, no clock."""
