--!strict
-- The three rounds of the hunt.

type Round = {
	name: string,
	hits: number,
	-- Between two lost effects.
	seconds: number,
	-- At least this many effects are missing as it begins.
	stolen: number,
	-- Of the virus, in metres a second.
	speed: number,
	bugs: number,
	forks: number,
	hint: string,
}

local ROUNDS: { Round } = {
	{
		name = "Vertex stage",
		hits = 8,
		seconds = 8,
		stolen = 0,
		speed = 2,
		bugs = 0,
		forks = 0,
		hint = "Shoot the virus, and keep out of its light.",
	},
	{
		name = "Fragment stage",
		hits = 10,
		seconds = 6.5,
		stolen = 3,
		speed = 2.6,
		bugs = 2,
		forks = 0,
		hint = "It strikes back, and sends bugs!\nA bite costs time, and shooting one buys some.",
	},
	{
		name = "Linking",
		hits = 12,
		seconds = 5.5,
		stolen = 4,
		speed = 3.2,
		bugs = 3,
		forks = 3,
		hint = "It strikes back, and forks!\nOnly the real one has a spot light.",
	},
}

return ROUNDS
