--!strict
-- What the Watcher can throw at the mech.

local maths = require("../kit/maths")
local part = require("../kit/part")

local attacks: { [string]: (eye: Entity, mech: Entity) -> () } = {}

local function mark(mech: Entity, offset: vector, delay: number)
	local marker = spawn("marker")
	marker.data.mech, marker.data.offset = mech, offset
	marker.data.follows_for += delay
end

-- A line of five, along the way that the mech is going. Step aside.
function attacks.rain(_: Entity, mech: Entity)
	local way = maths.unit(maths.level(mech.velocity), maths.unit(-maths.level(mech.position)))
	for index = 0, 4 do
		mark(mech, way * 8 * index, 0.06 * index)
	end
end

-- A ring of seven about the mech. Stand still, or fly.
function attacks.cage(_: Entity, mech: Entity)
	local first = maths.between(0, 360)
	for index = 0, 6 do
		mark(mech, maths.compass(first + index * 360 / 7) * 11.5, 0)
	end
end

-- Four that give chase. Shoot them, or dash past.
function attacks.orbs(eye: Entity, mech: Entity)
	for _, degrees in { 10, 60, 120, 170 } do
		local out = eye.right * math.cos(math.rad(degrees)) + eye.up * math.sin(math.rad(degrees))
		spawn("orb", eye.position + out * 7 + eye.forward * 4, out + eye.forward).data.target = part(mech, "torso")
	end
end

function attacks.wave(_: Entity, mech: Entity)
	spawn("wave", vector.zero).data.mech = mech
end

return attacks
