/**
 * Reports the pathfinder's terrain grid, which with the obstructions decides whether a unit may take a step.
 *
 * Only an AI is shown that grid, and a match need not have an AI. So the grid is worked out here by the pathfinder's own
 * rules. A navcell is 1 m wide, and whatever stops a unit is widened by one navcell: the default clearance, rounded up.
 */
class PathvizTerrain
{
	constructor()
	{
		this.rows = undefined;
		this.waterLevel = undefined;
	}

	/** The heights never change in a match, but on some maps the water rises. */
	report(events)
	{
		const waterLevel = Engine.QueryInterface(SYSTEM_ENTITY, IID_WaterManager).GetWaterLevel(0, 0);
		if (waterLevel === this.waterLevel)
			return;
		if (!this.rows)
			this.measure();
		const rows = this.rowsOf(this.widened(this.barriers(waterLevel)));
		if (this.rows)
			rows.forEach((row, j) => this.reportRow(events, row, j));
		else
			events.push({ "e": "map", rows, "agent_radius": 1 });
		this.rows = rows;
		this.waterLevel = waterLevel;
	}

	reportRow(events, row, j)
	{
		if (row == this.rows[j])
			return;
		let start = 0, end = row.length;
		while (row[start] == this.rows[j][start])
			++start;
		while (row[end - 1] == this.rows[j][end - 1])
			--end;
		events.push({ "e": "tiles", "at": [start, j], "rows": [row.slice(start, end)] });
	}

	/** Reads each navcell's height, and what stops units there however high the water is. */
	measure()
	{
		const { LAND, SHIPS, TILE, EDGE } = PathvizTerrain;
		const cmpTerrain = Engine.QueryInterface(SYSTEM_ENTITY, IID_Terrain);
		const isRound = Engine.QueryInterface(SYSTEM_ENTITY, IID_RangeManager).GetLosCircular();
		const size = this.size = cmpTerrain.GetMapSize();
		const isOffMap = (i, j) => isRound ?
			(2 * i + 1 - size) ** 2 + (2 * j + 1 - size) ** 2 >= (size - 2 * EDGE) ** 2 :
			Math.min(i, j) < EDGE || Math.max(i, j) > size - EDGE;

		this.heights = new Float64Array(size * size);
		this.fixedBarriers = new Uint8Array(size * size);
		for (let z = 0; z < size; z += TILE)
			for (let x = 0; x < size; x += TILE)
			{
				const slopeBarrier = this.isSteep(cmpTerrain, x, z) ? LAND : 0;
				for (let j = z; j < z + TILE; ++j)
					for (let i = x; i < x + TILE; ++i)
					{
						this.heights[j * size + i] = cmpTerrain.GetGroundLevel(i + 0.5, j + 0.5);
						this.fixedBarriers[j * size + i] = isOffMap(i, j) ? LAND | SHIPS : slopeBarrier;
					}
			}
	}

	/** A terrain tile has one slope, which is counted in whole units of the height map so that the limit is exact. */
	isSteep(cmpTerrain, x, z)
	{
		const { TILE, HEIGHT_UNITS_PER_METRE, MAX_TERRAIN_SLOPE } = PathvizTerrain;
		const corners = [[x, z], [x + TILE, z], [x, z + TILE], [x + TILE, z + TILE]].map(at => cmpTerrain.GetGroundLevel(...at));
		const rise = Math.round((Math.max(...corners) - Math.min(...corners)) * HEIGHT_UNITS_PER_METRE);
		return rise >= MAX_TERRAIN_SLOPE * TILE * HEIGHT_UNITS_PER_METRE;
	}

	barriers(waterLevel)
	{
		const { LAND, SHIPS, MAX_WATER_DEPTH, MIN_WATER_DEPTH } = PathvizTerrain;
		const barriers = this.fixedBarriers.slice();
		for (let cell = 0; cell < barriers.length; ++cell)
		{
			const depth = waterLevel - this.heights[cell];
			barriers[cell] |= (depth > MAX_WATER_DEPTH ? LAND : 0) | (depth < MIN_WATER_DEPTH ? SHIPS : 0);
		}
		return barriers;
	}

	/** Spreads each barrier to the eight navcells around it. The map's edge stops everything, so it may wrap round. */
	widened(barriers)
	{
		for (const step of [1, this.size])
		{
			const before = barriers.slice();
			for (let cell = step; cell < barriers.length - step; ++cell)
				barriers[cell] |= before[cell - step] | before[cell + step];
		}
		return barriers;
	}

	rowsOf(barriers)
	{
		const rows = [];
		for (let start = 0; start < barriers.length; start += this.size)
		{
			let row = "";
			for (let cell = start; cell < start + this.size; ++cell)
				row += PathvizTerrain.SYMBOLS[barriers[cell]];
			rows.push(row);
		}
		return rows;
	}
}

// From simulation/data/pathfinder.xml, which a script cannot read. If you change them there, change them here.
PathvizTerrain.MAX_WATER_DEPTH = 2;
PathvizTerrain.MAX_TERRAIN_SLOPE = 1;
PathvizTerrain.MIN_WATER_DEPTH = 1; // for ships

// From the engine: a terrain tile and the map's closed edge, in navcells.
PathvizTerrain.TILE = 4;
PathvizTerrain.EDGE = 12;
PathvizTerrain.HEIGHT_UNITS_PER_METRE = 92;

// Who cannot enter a navcell, and pathviz's tile for each combination.
PathvizTerrain.LAND = 1;
PathvizTerrain.SHIPS = 2;
PathvizTerrain.SYMBOLS = ",~.#";

Engine.RegisterGlobal("PathvizTerrain", PathvizTerrain);
