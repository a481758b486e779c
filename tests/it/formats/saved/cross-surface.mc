[M2] (lifejump)
#R B3/S23:C9,7
#G 10
#C lifejump-check nodes=4 root=4,0,1,2,3
$$$$$$$*$
......*$.......*$
*$*$
4 0 1 2 3
