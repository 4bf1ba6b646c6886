# In the order of recording: no_nodes, which leaves the lab slow to recover, comes last.
from . import probes, processes, dependencies, references, images, admission, storage, placement, room, others, healthy, blind, blind_running, nodes
