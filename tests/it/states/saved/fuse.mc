[M2] (lifejump)
#R Fuse
#G 2
#C lifejump-rule |@RULE Fuse
#C lifejump-rule |@TABLE
#C lifejump-rule |n_states:3
#C lifejump-rule |neighborhood:oneDimensional
#C lifejump-rule |symmetries:reflect
#C lifejump-rule |var a={0,1,2}
#C lifejump-rule |1,2,a,2
#C lifejump-rule |2,0,a,0
#C lifejump-rule |@COLORS
#C lifejump-rule |0 48 48 48
#C lifejump-rule |1 255 0 0
#C lifejump-rule |2 255 128 0
#C lifejump-check nodes=6 root=4,0,5,0,0
1 0 0 2 1
2 0 0 0 1
1 0 0 1 0
2 0 0 3 0
3 0 0 2 4
4 0 5 0 0
