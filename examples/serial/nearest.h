struct Site { float x, y; };
