class Sense: pass
