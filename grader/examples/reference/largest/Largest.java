import java.util.Scanner;

public class Largest {
    /** The largest of the numbers, of which there is at least one. */
    static int largest(int[] numbers) {
        // BEGIN SOLUTION
        int best = numbers[0];
        for (int number : numbers) {
            best = Math.max(best, number);
        }
        return best;
        // END SOLUTION
    }

    public static void main(String[] args) {
        int[] numbers = new Scanner(System.in).tokens().mapToInt(Integer::parseInt).toArray();
        System.out.println(largest(numbers));
    }
}
