--!strict

type Score = { entity: Entity, total: number }

function start(self: Score)
	game.coins, self.total = 0, #find_tagged("coin")
end

function tick(self: Score)
	self.entity.text.text = if game.coins == self.total then "You have them all!" else `Coins: {game.coins} of {self.total}`
end
