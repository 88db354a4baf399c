"""What stands in for AMD's tools and the board. Nothing on a board needs it."""

# Release 1.0 had these here.
from frodo_zynq_flow import cache as cache
from frodo_zynq_flow import tools as tools
