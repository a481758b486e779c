[M2] (lifejump)
#R B3/S23:T11,8
#G 12
#C lifejump-check nodes=2 root=4,0,1,0,0
$$$$..*$...*$.***$
4 0 1 0 0
