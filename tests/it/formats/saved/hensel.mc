[M2] (lifejump)
#R B2-a/S12
#G 5
#C lifejump-check nodes=3 root=4,0,1,0,2
$$$$$$$...*$
**.*$.*$.*$
4 0 1 0 2
