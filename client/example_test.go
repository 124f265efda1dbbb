package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/skilleffect/skilleffect/client"
)

func Example() {
	c := client.New(os.Getenv("SKILLEFFECT_SERVER"), os.Getenv("SKILLEFFECT_TOKEN"))
	result, err := c.Execute(context.Background(), client.Program{
		Source: "import pandas as pd\nprint(pd.read_csv('sales.csv')['amount'].sum())",
		Files:  client.Files{"sales.csv": client.FromString("region,amount\nnorth,12\nsouth,30\n")},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(result.Stdout)
	// Output: 42
}

func ExampleDecline() {
	c := client.New(os.Getenv("SKILLEFFECT_SERVER"), os.Getenv("SKILLEFFECT_TOKEN"))
	_, err := c.Execute(context.Background(), client.Program{Source: "import socket"})
	if decline, ok := errors.AsType[*client.Decline](err); ok {
		// Run the program in a sandbox of your own, or hand decline.Error() to the model that wrote it.
		fmt.Println(decline.Outcome, "on line", decline.Diagnostics[0].Line)
	}
	// Output: abstained on line 1
}

func ExampleSession() {
	c := client.New(os.Getenv("SKILLEFFECT_SERVER"), os.Getenv("SKILLEFFECT_TOKEN"))
	session, err := c.Session(client.Program{Files: client.Files{"words.txt": client.FromString("to be or not to be")}})
	if err != nil {
		log.Fatal(err)
	}
	for _, cell := range []string{"words = open('words.txt').read().split()", "len(words)", "words.count('be')"} {
		result, err := session.Execute(context.Background(), cell)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Print(result.Stdout)
	}
	// Output:
	// 6
	// 2
}
