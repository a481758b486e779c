[M2] (lifejump)
#R B3/S23:T9+2,7
#G 30
#C lifejump-check nodes=2 root=4,1,0,0,0
$$$$$......*$....*.*$.....**$
4 1 0 0 0
