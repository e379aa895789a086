"""The Table that every analysis takes, and the engines that hold its rows."""
