/** Rhino's own interpreter runs the script of {@link RhinoCompiled}. */
public class RhinoInterpreted extends RhinoCompiled {
    public RhinoInterpreted() { super(-1, 25_000); }
}
