import org.mozilla.javascript.*;

/** Rhino runs a script of closures, prototypes, arrays and strings at optimization level 9. */
public class RhinoCompiled implements Harness.Benchmark {
    private static final String SOURCE = """
        function Node(key) { this.key = key; this.left = null; this.right = null; this.count = 1; }
        Node.prototype.add = function (key) {
            if (key === this.key) this.count++;
            else if (key < this.key) { if (this.left) this.left.add(key); else this.left = new Node(key); }
            else if (this.right) this.right.add(key); else this.right = new Node(key);
        };
        Node.prototype.each = function (f) { if (this.left) this.left.each(f); f(this); if (this.right) this.right.each(f); };
        (function () {
            var root = new Node(2500), seed = 1, words = [], seen = {};
            for (var i = 0; i < %d; i++) { seed = seed * 16807 %% 2147483647; root.add(seed %% 5000); }
            root.each(function (n) { words.push('w' + n.key.toString(16) + '_' + n.count); });
            words.map(function (w) { return w.replace(/[a-f]+/g, 'x').split('_')[0]; }).sort().forEach(function (w) { seen[w] = (seen[w] || 0) + 1; });
            return JSON.stringify(seen).length;
        })();
        """;
    private final Context context = Context.enter();
    private final Scriptable scope;
    private final Script script;

    public RhinoCompiled() { this(9, 60_000); }

    protected RhinoCompiled(int optimizationLevel, int keys) {
        context.setOptimizationLevel(optimizationLevel);
        scope = context.initStandardObjects();
        script = context.compileString(SOURCE.formatted(keys), "tree.js", 1, null);
    }

    @Override public long run() { return (long) Context.toNumber(script.exec(context, scope)); }
}
