[M2] (lifejump)
#R B3/S23:S8
#G 6
#C lifejump-check nodes=4 root=4,1,2,3,0
$$$.......*$$.......*$....*..*$.....*$
$$$$$*$
....*$
4 1 2 3 0
