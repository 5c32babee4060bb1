/**
 * Prints a match for launch.py, which passes it on to pathviz. MIT licence.
 *
 * Each turn is one JSON object, whose events are those of pathviz's docs/traces.md. The mod keeps nothing in a component,
 * and calls only functions that read, so the game's state and its hash are the same without it.
 */
class Pathviz
{
	/** Calls a function with the match. An error stops the mod, and never reaches the game. */
	static watch(action)
	{
		if (Pathviz.hasFailed)
			return;
		try
		{
			action(Pathviz.match || (Pathviz.match = new PathvizMatch()));
		}
		catch (failure)
		{
			Pathviz.hasFailed = true;
			Pathviz.print({ "error": `${failure}\n${failure.stack}` });
		}
	}

	/** The game drops a print of over 16 kB, so a message goes in pieces: "+" says that more follow. */
	static print(message)
	{
		const pieceLength = 8000;
		const escaped = letter => "\\u" + letter.charCodeAt(0).toString(16).padStart(4, "0");
		const text = JSON.stringify(message).replace(/[^ -~]/g, escaped);
		for (let start = 0; start < text.length; start += pieceLength)
			print(`@pathviz${start + pieceLength < text.length ? "+" : "."} ${text.substr(start, pieceLength)}\n`);
	}

	static rounded(number)
	{
		return Math.round(number * 1000) / 1000;
	}

	/** Returns the last part of an entity's template name, such as "infantry_spearman_b". */
	static typeOf(entity)
	{
		return Engine.QueryInterface(SYSTEM_ENTITY, IID_TemplateManager).GetCurrentTemplateName(entity).split("/").pop();
	}

	static templateOf(entity)
	{
		const cmpTemplateManager = Engine.QueryInterface(SYSTEM_ENTITY, IID_TemplateManager);
		return cmpTemplateManager.GetTemplate(cmpTemplateManager.GetCurrentTemplateName(entity));
	}

	/** Returns the name of a player's team. A player with no team is a team of one. */
	static teamOf(player)
	{
		const team = player > 0 ? QueryPlayerIDInterface(player).GetTeam() : -1;
		return team < 0 ? `${player}` : `team ${team + 1}`;
	}
}

/** What has been reported of one match. A turn reports only what has changed. */
class PathvizMatch
{
	constructor()
	{
		this.time = undefined;
		this.terrain = new PathvizTerrain();
		this.obstructions = new PathvizObstructions();
		this.units = new PathvizUnits();
	}

	reportTurn(time)
	{
		if (time <= this.time) // the developer overlay's time warp has gone back
		{
			Pathviz.match = new PathvizMatch();
			Pathviz.match.reportTurn(time);
			return;
		}
		const events = [];
		this.terrain.report(events);
		this.obstructions.report(events);
		const rows = this.units.report(events);
		Pathviz.print({ "t": time, "is_first": this.time === undefined, events, rows });
		this.time = time;
	}
}

Engine.RegisterGlobal("Pathviz", Pathviz);
