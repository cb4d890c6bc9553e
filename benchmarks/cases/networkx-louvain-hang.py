# /// script
# dependencies = ["networkx"]
#
# [tool.repro]
# source = "https://github.com/networkx/networkx/issues/5704"
# subject = "networkx"
# reported = "2.8.2"
# releases = ">=2.5,<=3.7"
# timeout = 30
#
# [[tool.repro.symptom]]
# hangs = true
# ///
"""Community detection on a directed ring of five nodes should finish at once."""

import networkx as nx
from networkx.algorithms import community

ring = nx.cycle_graph(5, create_using=nx.DiGraph)
print(community.louvain_communities(ring, seed=1))
