--!strict
-- Stand-ins for the built-in functions whose results depend on where things lie in memory.
-- The chunk is given functions of the player, and returns globals by name.

type Helpers = {
	sort_keys: ({ any }) -> (),
	describe: (any) -> string,
	power: (number, number) -> number,
	metatable_of: (any) -> any,
	explain: (any) -> any,
}
local helpers: Helpers = ...
local sort_keys, describe, number_power, metatable_of, explain =
	helpers.sort_keys, helpers.describe, helpers.power, helpers.metatable_of, helpers.explain
local raw_next, raw_pcall, raw_xpcall, raw_setmetatable, raw_tostring = next, pcall, xpcall, setmetatable, tostring

local function ordered_keys(source: { [any]: any }): { any }
	local keys, is_list = {}, true
	for key in raw_next, source do
		table.insert(keys, key)
		is_list = is_list and key == #keys
	end
	if not is_list then
		sort_keys(keys)
	end
	return keys
end

local function list_length(source: { [any]: any }): number?
	local count = 0
	for _ in raw_next, source do
		count += 1
		if rawget(source, count) == nil then
			return nil
		end
	end
	return count
end

-- As in Luau, it also reaches what is appended on the way.
local function walk_list(source: { [any]: any }, length: number): () -> (any, any)
	local index = 0
	return function(): (any, any)
		repeat
			index += 1
			local value = rawget(source, index)
			if value ~= nil then
				return index, value
			end
		until index >= length
		return nil, nil
	end
end

local function ordered_pairs(source: { [any]: any }): () -> (any, any)
	if type(source) ~= "table" then
		error(`pairs needs a table, but was given {typeof(source)}`, 2)
	end
	local length = list_length(source)
	if length then
		return walk_list(source, length)
	end
	local keys, index = ordered_keys(source), 0
	return function(): (any, any)
		while index < #keys do
			index += 1
			local value = rawget(source, keys[index])
			if value ~= nil then
				return keys[index], value
			end
		end
		return nil, nil
	end
end

local function ordered_next(source: { [any]: any }, previous: any): (any, any)
	local keys = ordered_keys(source)
	-- The last key may have been removed since.
	if previous ~= nil and rawget(source, previous) == nil then
		table.insert(keys, previous)
		sort_keys(keys)
	end
	local key = keys[if previous == nil then 1 else (table.find(keys, previous) or #keys) + 1]
	return key, if key == nil then nil else rawget(source, key)
end

local function has_metamethod(value: any, name: string): boolean
	return getmetatable(value) ~= nil and rawget(metatable_of(value), name) ~= nil
end

local function ordered(first: any, ...: any): ...any
	if type(first) == "table" and not has_metamethod(first, "__iter") and not has_metamethod(first, "__call") then
		return ordered_pairs(first)
	end
	return first, ...
end

local function text(value: any): string
	if type(value) == "table" and not has_metamethod(value, "__tostring") then
		return describe(value)
	end
	return if type(value) == "function" or type(value) == "buffer" then type(value) else raw_tostring(value)
end

-- `%*` would write an address.
local raw_format: (string, ...any) -> string = string.format :: any
local function format(pattern: string, ...: any): string
	local values = table.pack(...)
	for index = 1, values.n do
		local kind = type(values[index])
		if kind == "table" or kind == "function" or kind == "buffer" then
			values[index] = text(values[index])
		end
	end
	return raw_format(pattern, table.unpack(values, 1, values.n))
end
rawset(string :: any, "format", format)

-- When memory runs out depends on the collector, so a script must not carry on from it.
local function unless_out_of_memory(succeeded: boolean, ...: any): (boolean, ...any)
	if not succeeded and (...) == "not enough memory" then
		error("not enough memory", 0)
	end
	if succeeded then
		return true, ...
	end
	return false, explain((...))
end

local function strong_setmetatable(target: any, metatable: any): any
	if type(metatable) == "table" and rawget(metatable, "__mode") ~= nil then
		error("weak tables are not available, since what they hold depends on the collector", 2)
	end
	return (raw_setmetatable :: any)(target, metatable)
end

local function power(base: any, exponent: any): any
	local x, y = tonumber(base), tonumber(exponent)
	return if x and y then number_power(x, y) else base ^ exponent
end

return {
	__bloss_power = power,
	__bloss_ordered = ordered,
	__bloss_text = text,
	__bloss_exponent = function(exponent: number): any
		return raw_setmetatable({}, {
			__pow = function(base: number): number
				return power(base, exponent)
			end,
		})
	end,
	next = ordered_next,
	pairs = ordered_pairs,
	tostring = text,
	setmetatable = strong_setmetatable,
	pcall = function(action: any, ...: any): (boolean, ...any)
		return unless_out_of_memory(raw_pcall(action, ...))
	end,
	xpcall = function(action: any, handler: any, ...: any): (boolean, ...any)
		return unless_out_of_memory(raw_xpcall(action, function(problem: any): any
			return if problem == "not enough memory" then problem else handler(explain(problem))
		end, ...))
	end,
}
