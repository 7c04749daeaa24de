"""Where jobs and watches meet: a gate is a claimed point, an ordinary watch and an ordinary delivery."""
