/** Reports buildings, walls, gates, trees and mines, each as the rotated rectangles that stop a unit's step. */
class PathvizObstructions
{
	constructor()
	{
		this.builds = new Map(); // by entity: its build events, as last reported
		this.turn = 0;
	}

	report(events)
	{
		// Foundations and gates start and stop blocking. The rest move only if a map's script moves them.
		const turnsBetweenChecks = 50;
		const changeable = new Set([IID_Foundation, IID_Gate].flatMap(iid => Engine.GetEntitiesWithInterface(iid)));
		const entities = Engine.GetEntitiesWithInterface(IID_Obstruction);
		const due = this.turn++ % turnsBetweenChecks;
		for (const entity of entities)
			if (!this.builds.has(entity) || changeable.has(entity) || entity % turnsBetweenChecks == due)
				this.replace(events, entity, this.buildsOf(entity));

		if (this.builds.size == entities.length)
			return;
		const present = new Set(entities);
		for (const entity of this.builds.keys())
			if (!present.has(entity))
			{
				this.replace(events, entity, []);
				this.builds.delete(entity);
			}
	}

	replace(events, entity, builds)
	{
		const before = this.builds.get(entity) || [];
		for (const { id } of before)
			if (!builds.some(build => build.id == id))
				events.push({ "e": "demolish", id });
		const reported = before.map(build => JSON.stringify(build));
		events.push(...builds.filter(build => !reported.includes(JSON.stringify(build))));
		this.builds.set(entity, builds);
	}

	buildsOf(entity)
	{
		const cmpPosition = Engine.QueryInterface(entity, IID_Position);
		if (!cmpPosition?.IsInWorld() || Engine.QueryInterface(entity, IID_UnitMotion) ||
			!Engine.QueryInterface(entity, IID_Obstruction).GetBlockMovementFlag(false))
			return [];

		const name = `${Pathviz.typeOf(entity)} ${entity}`;
		const { Static, Obstructions } = Pathviz.templateOf(entity).Obstruction;
		if (!Obstructions)
			return Static ? [this.buildOf(name, Static, cmpPosition)] : [];

		const builds = Object.keys(Obstructions).sort().map(part => this.buildOf(`${name} ${part}`, Obstructions[part], cmpPosition));
		const cmpGate = Engine.QueryInterface(entity, IID_Gate);
		if (cmpGate?.opened) // a gate's first shape is its door
			builds.shift();
		else if (cmpGate && !cmpGate.IsLocked())
			builds[0].passable_by = [...new Set(QueryOwnerInterface(entity)?.GetAllies().map(Pathviz.teamOf))];
		return builds;
	}

	/** The game's angles go from z towards x, and pathviz's go from x towards z. */
	buildOf(id, shape, cmpPosition)
	{
		const [width, depth, x, z] = ["@width", "@depth", "@x", "@z"].map(key => +(shape[key] || 0));
		const angle = cmpPosition.GetRotation().y;
		const centre = new Vector2D(x, z).rotate(angle).add(cmpPosition.GetPosition2D());
		const rect = [centre.x - width / 2, centre.y - depth / 2, width, depth].map(Pathviz.rounded);
		return { "e": "build", id, rect, "angle": Pathviz.rounded(-angle) };
	}
}

Engine.RegisterGlobal("PathvizObstructions", PathvizObstructions);
