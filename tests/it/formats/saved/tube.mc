[M2] (lifejump)
#R B3/S23:T0,7
#G 40
#C lifejump-check nodes=5 root=5,0,2,0,4
$$$$$$$...*$
4 0 0 0 1
....*$..***$
4 0 3 0 0
5 0 2 0 4
