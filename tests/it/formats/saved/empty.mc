[M2] (lifejump)
#R B3/S23
#C lifejump-check nodes=0 root=0,0,0,0,0
