--!strict
-- What outlives a run: the options and the best score, in `game.profile`.

local SLOT = "profile"

local profile = {}

function profile.get(): { [string]: number }
	local save = if game.profile then nil else saves.peek(SLOT)
	local values: any = game.profile or save and save.game.profile or {}
	game.profile = values
	return values
end

function profile.set(name: string, value: number)
	profile.get()[name] = value
	saves.write(SLOT)
end

-- Returns a line about the best score, which this one may have become.
function profile.submit(score: number): string
	local best = profile.get().best or 0
	if score <= best then
		return `Best {best}`
	end
	profile.set("best", score)
	return "A new best!"
end

return profile
