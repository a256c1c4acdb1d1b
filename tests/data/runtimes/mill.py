import asyncio, time, pyinstrument
from pyinstrument.renderers import JSONRenderer
class Mill:
    def grind(self, n):
        return sum(range(n))
async def main():
    with pyinstrument.Profiler(interval=0.005) as p:
        Mill().grind(1000000)
        time.sleep(0.02)
        await asyncio.sleep(0.03)
    s = p.last_session
    s.sys_path = s.sys_prefixes = []
    s.save("mill.pyisession")
    open("pyinstrument.json", "w").write(p.output(JSONRenderer()))
    print(p.output_text(show_all=True))
asyncio.run(main())
