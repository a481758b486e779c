[M2] (lifejump)
#R B3/S23:K9*,7
#G 30
#C lifejump-check nodes=3 root=4,1,2,0,0
$$$$$$.....*$....*$
$$$$$....*$....*$....*$
4 1 2 0 0
