[M2] (lifejump)
#R MAPAAAAAP////8AAAAA/////wAAAAD/////AAAAAP////8AAAAA/////wAAAAD/////AAAAAAAAAAAAAAAAAAAAAA
#G 4
#C lifejump-check nodes=3 root=4,0,1,0,2
$$$$$$$.....*$
......*$....***$
4 0 1 0 2
