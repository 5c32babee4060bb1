// Loads the mod's scripts as the game does, each in a scope of its own, on as little of the game as the tests need.
const fs = require("fs"), path = require("path");

class Vector2D
{
	constructor(x, y) { Object.assign(this, { x, y }); }
	distanceTo(other) { return Math.hypot(this.x - other.x, this.y - other.y); }
}

const components = {}; // by the interface's name
Math.square = x => x * x;
for (const name of ["Position", "Timer", "Terrain", "WaterManager", "RangeManager"])
	global[`IID_${name}`] = name;
Object.assign(global, {
	Vector2D,
	components,
	"SYSTEM_ENTITY": 1,
	"print": text => process.stdout.write(text),
	"Engine": {
		"RegisterGlobal": (name, value) => { global[name] = value; },
		"ReRegisterComponentType": () => {},
		"QueryInterface": (entity, iid) => components[iid]
	},
	"Timer": class {},
	"UnitMotionFlying": class {},
	"UnitAI": class
	{
		AbleToMove() { return "able"; }
		StopMoving() {}
		OnMotionUpdate() {}
	}
});

/** A UnitMotion that walks at 9 m/s. A walk that would pass `blockedAt` metres ends at the corner before it. */
global.walker = (route, blockedAt = Infinity) => ({
	EstimateFuturePosition(seconds)
	{
		let [x, y] = route[0], left = 9 * seconds, walked = 0;
		for (const [nextX, nextY] of route.slice(1))
		{
			const length = Math.hypot(nextX - x, nextY - y), step = Math.min(left, length);
			if ((walked += step) > blockedAt)
				break;
			[x, y, left] = [x + (nextX - x) * step / length, y + (nextY - y) * step / length, left - step];
			if (left <= 0)
				break;
		}
		return new Vector2D(x, y);
	}
});

for (const folder of ["helpers", "components"].map(name => path.join(process.env.MOD, "simulation", name)))
	for (const file of fs.readdirSync(folder).sort())
		new Function(`"use strict"; ${fs.readFileSync(path.join(folder, file), "utf8")}`)();
