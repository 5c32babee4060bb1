// Reports each turn, once the units have moved.
// The mod borrows a component of the game's, because one of its own would change the hash of the game's state.

Timer.prototype.OnUpdate_Final = function()
{
	Pathviz.watch(match => match.reportTurn(this.GetTime() / 1000));
};

Engine.ReRegisterComponentType(IID_Timer, "Timer", Timer);
