import java.util.Random;
import java.util.function.IntUnaryOperator;

/** Switches that are trained on random, patterned and lopsided keys, and then get every key near their cases. */
public class JumpTables {
    static int dense(int key) {
        int result = 1;
        switch (key) {
            case -3: result += 2;
            case -2: result *= 3; break;
            case -1: case 0: case 7: return key * 5;
            case 1: result = 11; break;
            case 2: result = 13;
            case 3: result += 17; break;
            case 4: return 19;
            case 5: result = 23; break;
            case 8: result = 29; break;
            case 9: result = 31; break;
            case 10: result = 37; break;
            case 11: result = 41; break;
            case 12: result = 43; break;
            default: result = -key;
        }
        return result + 100;
    }

    static int atTheEnds(int key) {
        return switch (key) {
            case Integer.MIN_VALUE -> 1; case Integer.MIN_VALUE + 1 -> 2; case Integer.MIN_VALUE + 2 -> 3;
            case Integer.MAX_VALUE - 11 -> 4; case Integer.MAX_VALUE - 10 -> 5; case Integer.MAX_VALUE - 9 -> 6;
            case Integer.MAX_VALUE - 8 -> 7; case Integer.MAX_VALUE - 7 -> 8; case Integer.MAX_VALUE - 6 -> 9;
            case Integer.MAX_VALUE - 5 -> 10; case Integer.MAX_VALUE - 4 -> 11; case Integer.MAX_VALUE - 3 -> 12;
            case Integer.MAX_VALUE - 2 -> 13; case Integer.MAX_VALUE - 1 -> 14; case Integer.MAX_VALUE -> 15;
            default -> 0;
        };
    }

    static int inLoop(int key) {
        int sum = 0;
        rounds:
        for (int i = 0; i < 4; i++) {
            switch ((key + i * 5) & 15) {
                case 0 -> sum += 3; case 1 -> sum ^= i; case 2 -> sum *= 5; case 3 -> sum -= key; case 4 -> sum <<= 1;
                case 5 -> { continue; }
                case 6 -> { break rounds; }
                case 7 -> { return -sum; }
                case 8 -> sum += dense(4); case 9 -> sum |= 64; case 10 -> sum = ~sum; case 11 -> sum += 1000;
                default -> sum--;
            }
            sum++;
        }
        return sum;
    }

    static int lopsided(int key) {
        return switch (key) {
            case 0 -> 3; case 1 -> 1; case 2 -> 4; case 3 -> 15; case 4, 5, 6 -> 9; case 7 -> 2; case 8 -> 6;
            case 9 -> 5; case 10 -> 35; case 11 -> 8; case 12 -> 97; case 13 -> 93; case 1000 -> 23; default -> 84;
        };
    }

    static int patterned(int key) {
        return switch (key) {
            case 0 -> 2; case 1 -> 7; case 2 -> 18; case 3 -> 28; case 4 -> 45; case 5 -> 90; case 6 -> 4;
            case 7 -> 52; case 8 -> 35; case 9 -> 36; case 10 -> 1; case 11 -> 87; default -> 47;
        };
    }

    static void check(String name, IntUnaryOperator function, IntUnaryOperator keys) {
        long sum = 0;
        for (int i = 0; i < 60_000; i++) sum = sum * 31 + function.applyAsInt(keys.applyAsInt(i));
        for (int centre : new int[] {0, 1000, Integer.MAX_VALUE}) {
            for (int step = -20; step <= 20; step++) sum = sum * 31 + function.applyAsInt(centre + step);
        }
        System.out.println(name + " " + sum);
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        check("dense", JumpTables::dense, i -> random.nextInt(15) - 3);
        check("ends", JumpTables::atTheEnds, i -> Integer.MAX_VALUE - random.nextInt(12));
        check("loop", JumpTables::inLoop, i -> random.nextInt());
        check("lopsided", JumpTables::lopsided, i -> random.nextInt(4) != 0 ? 4 + random.nextInt(3) : random.nextInt(14));
        check("patterned", JumpTables::patterned, i -> i % 12);
    }
}
