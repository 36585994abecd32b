--!strict

function trigger_enter(self: { entity: Entity }, other: Entity)
	if other.name == "hero" then
		game.coins += 1
		self.entity:play_sound()
		self.entity:destroy()
	end
end
