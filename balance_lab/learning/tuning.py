from types import SimpleNamespace

H = SimpleNamespace(
    m=40, g=1, age=1, v=0,
    mv=80,
    hv=0.03,
    eps=0.05,
    damp=0.8,
    c=2.0,
    tp=0.3,
    lam=0.3,
    hor=8.0,
    it=8,
    past=1,
    first=40,
    grow=1.35,
    rw=(2,),
    rv=(0, 1, 3),
    P=300,
    L0=12,
    cl=0.5,
    eb=3,
    mc=2,
)
