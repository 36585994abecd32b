parameters = { is_boss = false }

function start(self)
	game.seen = game.seen or {}
	self.seen = game.seen
	self.entity:start_timer("t", if self.is_boss then 0.13 else 0.3 + math.random() / 4, true)
end

function tick(self)
	if self.is_boss and input.pressed("fire") then
		game.gold = self.entity.loot.gold
		stage.change("land", 0.1)
	end
end

function timer(self)
	if self.is_boss then
		self.entity.loot.gold += 1
		local junk = spawn("junk", vector.create(math.random() * 4 - 2, 2, -4))
		junk.physics_object.mass = 2
		junk:add("point_light", { color = math.random() })
		spawn("shot", vector.create(0, 1, 3), junk.position - vector.create(0, 2, 3))
		config("physics").gravity = vector.create(0, -9 - math.random(), 0)
	elseif self.entity.name == "junk" then
		self.entity:destroy()
	end
end

function contact_begin(self, other, contact)
	self.seen[other] = contact.impulse
end

function trigger_enter(self, other)
	find("score").text.text = #other.name
end
