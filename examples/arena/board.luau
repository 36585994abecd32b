--!strict
-- Counts the goals that referee.rs announces.

function event(self: { entity: Entity }, name: string, scorer: string)
	if name == "goal" then
		game.goals = (game.goals or 0) + 1
		self.entity.text.text = `Goal {game.goals}, by {scorer}`
	end
end
