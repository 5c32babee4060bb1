/** Reports every entity that can move, for as long as it is on the ground: units, ships, animals and formations. */
class PathvizUnits
{
	constructor()
	{
		this.units = new Map(); // by entity
		this.requests = new Map(); // by entity: the move that UnitMotion was last asked for
		this.motionUpdates = new Map(); // by entity: what UnitMotion has said in this turn
		this.turn = 0;
	}

	/** A request has `x` and `z` or a `target`, and a `max` range. It is undefined when the move is stopped. */
	onRequest(entity, request)
	{
		if (request)
			this.requests.set(entity, request);
		else
			this.requests.delete(entity);
	}

	onMotionUpdate(entity, msg)
	{
		const word = PathvizUnits.MOTION_UPDATES.find(name => msg[name]);
		if (this.motionUpdates.get(entity) != "likelyFailure")
			this.motionUpdates.set(entity, word);
	}

	/** Adds this turn's events, and returns the rows of the units that have moved. */
	report(events)
	{
		++this.turn;
		this.reportArrivalsAndDepartures(events); // first, since an order may name a new unit
		const rows = [];
		for (const [entity, unit] of this.units)
			unit.report(events, rows, this);
		this.motionUpdates.clear();
		return rows;
	}

	reportArrivalsAndDepartures(events)
	{
		for (const entity of Engine.GetEntitiesWithInterface(IID_UnitMotion))
		{
			const cmpPosition = Engine.QueryInterface(entity, IID_Position);
			if (!cmpPosition?.IsInWorld() || cmpPosition.GetTurretParent() != INVALID_ENTITY)
				continue; // it is garrisoned, or stands on a wall
			const player = Engine.QueryInterface(entity, IID_Ownership)?.GetOwner() ?? 0;
			let unit = this.units.get(entity);
			if (unit?.player !== player) // pathviz's units keep their player, so a captured one is a new one
			{
				this.units.set(entity, unit = new PathvizUnit(entity, player));
				events.push(unit.spawnEvent(cmpPosition.GetPosition2D()));
			}
			unit.lastSeen = this.turn;
		}
		for (const [entity, unit] of this.units)
			if (unit.lastSeen != this.turn)
			{
				this.units.delete(entity);
				this.requests.delete(entity);
				events.push({ "e": "remove", "id": entity });
			}
	}
}

// The flags of a MotionUpdate message, the gravest first.
PathvizUnits.MOTION_UPDATES = ["likelyFailure", "veryObstructed", "obstructed", "likelySuccess"];

Engine.RegisterGlobal("PathvizUnits", PathvizUnits);
